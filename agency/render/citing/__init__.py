"""From the Writer's marks to the numbers, links and source list that a reader sees."""
