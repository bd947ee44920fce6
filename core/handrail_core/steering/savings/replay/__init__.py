"""Runs the planner over the archived history, to see what the savers would have done to its bill.

`threads` rebuilds each conversation's requests, `playback` has the planner revise them, `bill`
prices the outcome, `summary` adds it all up, and `kept` stores that. Nothing is sent anywhere.
"""
