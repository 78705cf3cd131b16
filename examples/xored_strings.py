"""A pass that finds calls of `decode(text, key)` on XORed strings, and puts the plain text in a comment.

osteon decompile PROJECT_OR_BINARY --plugin examples/xored_strings.py
"""

from itertools import count, takewhile

from osteon.plugins import Pass, Rewriter


class DecodeStrings(Pass):
    name = "decode-strings"

    def rewrite(self, rewriter: Rewriter) -> None:
        for call in rewriter.code.values:
            if call.opcode != "call" or call.name != "decode" or len(call.operands) != 3:
                continue
            text, key = call.operands[1].target, call.operands[2].constant
            if text is not None and key is not None:
                decoded = (rewriter.model.read(address, 1)[0] ^ key & 0xFF for address in count(text))
                plain = bytes(takewhile(bool, decoded)).decode(errors="backslashreplace")
                rewriter.comment(call, f'"{plain}"')
                rewriter.name(call, "plain")
