"""Finds syntax errors in a file's text. Nothing in the file is run, and nothing is written.

Any parser lags behind its language, so one parser's complaint is never enough: a fault is reported
only when a second, independent reading agrees. `worker` runs all this outside the app.
"""
