"""Review's records: answers, their search index, and the drafts of replies to them."""
