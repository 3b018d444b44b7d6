"""Turn records into text, Markdown, LaTeX, HTML, SARIF and plots."""
