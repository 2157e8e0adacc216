"""The page of --report: its content, and the HTML, style and script that show it."""
