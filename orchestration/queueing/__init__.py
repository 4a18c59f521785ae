"""Questions on their way in: the rate limits, and the inbox that holds each one until it is answered."""
