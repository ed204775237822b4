"""The inbox: items, their search index, and the drafts of replies to them."""
