"""Choose a mix: from materials and limits to the leanest one that reaches a strength."""
