"""What a run cost in one engine."""

import threading
from dataclasses import dataclass, field


@dataclass
class Usage:
    """Prints as a line of the summary. It is false if the engine was never needed."""

    texts: int = 0
    """Those that the engine was given, which leaves out the cached ones."""
    cached: int = 0
    requests: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False, compare=False)

    def add(
        self, texts: int = 0, cached: int = 0, requests: int = 0, tokens: tuple[int, int] = (0, 0)
    ) -> None:
        with self._lock:
            self.texts += texts
            self.cached += cached
            self.requests += requests
            self.tokens_in += tokens[0]
            self.tokens_out += tokens[1]

    def __bool__(self) -> bool:
        return bool(self.texts or self.cached)

    def __str__(self) -> str:
        parts = [f"{_counted(self.texts, 'text')} in {_counted(self.requests, 'request')}"]
        if self.tokens_in or self.tokens_out:
            parts.append(f"{self.tokens_in:,} tokens in and {self.tokens_out:,} out")
        if self.cached:
            parts.append(f"{self.cached:,} from the cache")
        return ", ".join(parts)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
