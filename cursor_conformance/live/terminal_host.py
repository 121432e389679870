"""The smallest host that gives the CLI a terminal."""

import sys

import pexpect

if __name__ == "__main__":
    argv = ["-p", "--trust", "--output-format", "stream-json", "--model", "auto", sys.argv[1]]
    cli = pexpect.spawn(
        "cursor-agent", argv, timeout=None, encoding="utf-8", codec_errors="replace"
    )
    # Only the result, so that nothing is shown twice.
    has_result = cli.expect([r'\{"type":"result".*\n', pexpect.EOF]) == 0
    print(cli.after if has_result else cli.before)
    cli.close(force=True)
    sys.exit(not has_result)
