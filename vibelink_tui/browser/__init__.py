"""Browser Control: drives the user's own Chrome through the extension in `extension/`.

From the socket up: `bridge` admits one extension, `link` carries requests to it, `tab` follows one
tab, `page` is one command's view of that tab, and `control` decides who may use which.
"""
