"""`vibelink browser`: what agents do in the browser, and its set-up."""
