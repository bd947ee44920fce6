"""The reflexes that advise. They run in the app only, and speak by adding notes."""
