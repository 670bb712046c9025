"""The Jinja templates of sqlnb, installed as the package sqlnb_sql."""
