"""The reflexes that rewrite a model request: effort, folding, tool exposure and dispatch.

A shim outlines each request, and applies the plan that it gets back. The plan stands from one
request to the next, since every change to it forfeits some of the provider's prompt cache.
"""
