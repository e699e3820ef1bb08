"""How people in Taiwan say numbers, dates and times. Each phrase is rendered from its value."""
