"""The data of each page, as the JSON that the API serves and the templates show."""
