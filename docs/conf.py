"""How Sphinx builds the manual as a site. `scripts/docs` runs it."""

from oncograph import __version__

project = "oncograph"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = f"oncograph {release}"
html_show_copyright = False
html_static_path = html_css_files = ["site.css"]

# Headings get the anchors that GitHub gives them, so that one link works in both places.
myst_heading_anchors = 3
# Options such as --out must not become dashes.
smartquotes = False
highlight_language = "text"

# Docstrings put code in single backticks, and state each parameter's type themselves.
default_role = "literal"
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
autodoc_member_order = "bysource"
napoleon_use_ivar = True
napoleon_use_rtype = False
add_module_names = False
strip_signature_backslash = True  # or `coef_` would lose its underscore
toc_object_entries_show_parents = "hide"


def is_scikit_learns_own(app, what, name, member, skip, options):
    """Leave out the `set_fit_request` and its like, which scikit-learn adds to each estimator."""
    return skip or name.endswith("_request")


def setup(app):
    app.connect("autodoc-skip-member", is_scikit_learns_own)
