"""Sites, and the client that visits them as a browser would."""

from wci_sim.masking import without_credentials
from wci_sim.net.client import Client, OffSiteRedirectError
from wci_sim.net.cookies import CookieJar
from wci_sim.net.fetching import FetchOptions
from wci_sim.net.headers import header_url
from wci_sim.net.messages import Request, Response, SentRequest, Site
from wci_sim.net.refresh import parse_refresh
from wci_sim.net.sites import SiteSource

__all__ = [
    "Client",
    "CookieJar",
    "FetchOptions",
    "OffSiteRedirectError",
    "Request",
    "Response",
    "SentRequest",
    "Site",
    "SiteSource",
    "header_url",
    "parse_refresh",
    "without_credentials",
]
