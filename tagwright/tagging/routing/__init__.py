"""The one router, and the rules by which it chooses a tagger for each sentence."""
