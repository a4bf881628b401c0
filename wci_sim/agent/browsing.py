"""An agent's use of the address bar, the buttons beside it and the clock, held to the site's policy."""

import msgspec

from wci_sim.agent.moves import Back, Browsing, Open, Reload, Wait
from wci_sim.bridge.refusal import Refusal
from wci_sim.clock import RealClock, timestamp
from wci_sim.dom import urls
from wci_sim.errors import OffSiteError, PolicyError, UsageError, WciError
from wci_sim.net import without_credentials
from wci_sim.session import Session
from wci_sim.spec.results import ActionError, ActionResult, ErrorCode, NavigationResult, WaitResult

TURN_SECONDS = 1.0
LONGEST_WAIT = 86_400
LONGEST_REAL_WAIT = 30


def let_a_turn_pass(session: Session) -> WaitResult:
    """So that a dialog's fade or a debounced search finishes. Real time has passed while the model thought."""
    return session.wait(0 if isinstance(session.clock, RealClock) else TURN_SECONDS)


def browse(session: Session, move: Browsing) -> ActionResult:
    """The result has no node, and the move's name for its action."""
    (value,) = msgspec.structs.astuple(move) or (None,)
    shown = without_credentials(value) if isinstance(value, str) else value
    result = ActionResult(False, "", type(move).__name__.lower(), shown)
    try:
        ending = _carry_out(session, move)
        result.success, result.problems, result.dialogs = True, ending.problems, ending.dialogs
        result.downloads = ending.downloads
        if isinstance(ending, NavigationResult):
            result.navigation = msgspec.structs.replace(ending, problems=(), dialogs=(), downloads=())
    except Refusal as refusal:
        result.error = refusal.error
    except PolicyError as error:
        result.error = ActionError(error.code, str(error), error.hint)
    except OffSiteError as error:
        result.error = ActionError("ACTION_NOT_SUPPORTED", f"{error}.", "Stay on this site. Do not retry.")
    except WciError as error:
        code: ErrorCode = "VALIDATION_FAILED" if isinstance(error, UsageError) else "UNKNOWN_ERROR"
        result.error = ActionError(code, f"{error}.", "Go on from the page as it is.")
    result.timestamp = timestamp(session.clock.now())
    return result


def _carry_out(session: Session, move: Browsing) -> NavigationResult | WaitResult:
    match move:
        case Open(url):
            return session.open(urls.resolve(url, session.bridge.document.url) or url, as_agent=True)
        case Back():
            return session.back(as_agent=True)
        case Reload():
            return session.reload(as_agent=True)
        case Wait(seconds):
            if seconds > (longest := LONGEST_REAL_WAIT if isinstance(session.clock, RealClock) else LONGEST_WAIT):
                raise Refusal("VALIDATION_FAILED", "That wait is too long.", f"Wait {longest} seconds at most.")
            return session.wait(seconds)
