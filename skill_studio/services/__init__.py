"""One module a job. The commands and the app ask these, and only show the answers."""
