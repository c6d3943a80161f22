"""From frames to samples: masks, the walker, passes, direction and cycles. Arrays in, arrays out."""
