"""All that the harness may import from the fake."""

from .calls import Call, Record, group_calls
from .documents import FIXTURES, Document, DocumentError, decoded, load, parsed, validated
from .fidelity import best_fit, shape
from .folding import TYPE_NAMES, Place
from .installation import NAMES, FakeCursorAgent
from .launchers import LIBRARY_PATHS
from .loopback import LoopbackServer, Request, Response
from .plain_yaml import dump, readable
from .profiles import load_profile, versions
from .recorded_calls import RecordedCall, recorded_calls
from .runtime import now_ms, object_at, with_texts
from .runtime.call_log import VERBATIM_FILE
from .runtime.faults import FAULTS
from .runtime.files import replace_file
from .runtime.login import token_for
from .runtime.main import IDENTIFY_ANSWER
from .runtime.options import IDENTIFY_FLAG
from .runtime.process import LINGER_FILE
from .runtime.redaction import REDACTED, SECRET_WORDS, Redactor
from .runtime.replay import Recording, is_whole_segment
from .runtime.turn import pieces
from .scripts import compile_turn
from .usage_server import ELSEWHERE_PATH, UsageServer, drifted_body, true_body
from .validation import violations
