"""The frame of every HTML page that gnet writes."""

from html import escape

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 60em; margin: 2em auto;
  padding: 0 1em }
table { border-collapse: collapse; margin: .5em 0; display: block; overflow-x: auto }
th, td { padding: .2em .8em; text-align: right; border-bottom: 1px solid #ddd }
h4 { font-size: 1.3em; margin: 1.5em 0 .3em } h5 { font-size: 1.05em; margin: 1.2em 0 .2em }
img { max-width: 100% }
"""


def page(title: str, body: str, style: str = STYLE) -> str:
    """`body` is HTML in which the user's text is already escaped."""
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style}</style></head>\n<body>{body}</body></html>\n"
    )
