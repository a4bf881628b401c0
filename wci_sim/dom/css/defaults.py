"""The browser's own styles: https://html.spec.whatwg.org/multipage/rendering.html, as Chromium has them."""

BROWSER = """
address, article, aside, blockquote, body, center, dd, details, dialog[open], dir, div, dl, dt, fieldset, figcaption,
figure, footer, form, frame, frameset, h1, h2, h3, h4, h5, h6, header, hgroup, hr, html, legend, listing, main, menu,
nav, ol, optgroup, option, p, plaintext, pre, search, section, summary, ul, xmp,
foreignObject, svg text { display: block }
area, base, basefont, datalist, dialog, head, link, meta, noembed, noframes, param, rp, script, style, template, title,
svg defs, svg desc, svg metadata, svg symbol { display: none }
button, input, marquee, meter, progress, select, textarea { display: inline-block }
li, details > summary:first-of-type { display: list-item }
ruby { display: ruby }
slot { display: contents }
table { display: table }
caption { display: table-caption }
colgroup { display: table-column-group }
col { display: table-column }
thead { display: table-header-group }
tbody { display: table-row-group }
tfoot { display: table-footer-group }
tr { display: table-row }
td, th { display: table-cell }
input[type=hidden], audio:not([controls]) { display: none !important }

dialog { position: absolute }
dialog:modal { position: fixed; visibility: visible; interactivity: auto }
[popover] { position: fixed }
[popover]:not(:popover-open):not(dialog[open], details > summary) { display: none }
dialog:popover-open { display: block }
dialog:modal, [popover]:popover-open { overlay: auto !important }
[inert] { interactivity: inert !important }

listing, plaintext, pre, textarea, xmp { white-space: pre }
a[href] { cursor: pointer }
input, textarea { cursor: text }
button, label, select, input:disabled, textarea:disabled { cursor: default }
input[type=button], input[type=checkbox], input[type=file], input[type=hidden], input[type=radio], input[type=range],
input[type=reset], input[type=submit] { cursor: default }
"""

ATTRIBUTES = """
[hidden]:not([hidden=until-found i], embed):is(:not(svg, svg *, math, math *), foreignObject *) { display: none }
[hidden=until-found i] { content-visibility: hidden }
[display=none]:is(svg, svg *) { display: none }
[visibility=hidden]:is(svg, svg *) { visibility: hidden }
[visibility=visible]:is(svg, svg *) { visibility: visible }
"""
"""Attributes that count as the page's own weakest styles, so that `revert` undoes them."""
