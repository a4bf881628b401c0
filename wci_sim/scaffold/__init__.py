"""First drafts of a site's wci.txt, wci.json and wci.md, made from its own pages."""

from wci_sim.scaffold.drafts import draft_files
from wci_sim.scaffold.survey import Survey, pages_by_links, pages_in_folder

__all__ = ["Survey", "draft_files", "pages_by_links", "pages_in_folder"]
