"""What a request asks, as docs/requests.md describes it."""
