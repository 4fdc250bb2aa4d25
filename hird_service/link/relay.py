"""The relay: one thread carries the client's messages up, and another the session's down."""

from __future__ import annotations

import _socket
import _thread
import os
import select
import time
from queue import SimpleQueue

from hird_service.base.caller import this_caller
from hird_service.base.deep_stack import start_deep
from hird_service.link import sockets
from hird_service.link.framing import MAX_MESSAGE_BYTES, Framing, Refusal, Stream
from hird_service.link.jsonrpc import MalformedError

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import Protocol
else:
    Protocol = object

_PATIENCE_SECONDS = 5.0
_PARTING_SECONDS = 0.5
# Daemons lost so often in so short a time are not worth another try.
_MAX_LOSSES = 4
_LOSSES_WITHIN_SECONDS = 30.0


class Conversation(Protocol):
    """What a protocol's client has said that a new session must be told. Calls never overlap."""

    def from_client(self, body: bytes) -> bool:
        """Take note of a message, and return whether more may follow.

        Raising `MalformedError` answers it, and keeps it from the session.
        """
        ...

    def from_session(self, body: bytes) -> bool:
        """Take note of a message, and return whether the client is to have it."""
        ...

    def compact(self) -> None:
        """Forget what no new session would need. It is called when the client is not waiting."""
        ...

    def replay(self) -> list[bytes]:
        """The messages that bring a new session to the client's state, and get all answered."""
        ...

    def refusal(self, reason: str) -> bytes:
        """The answer to input that could not be read as a message."""
        ...

    def all_answered(self) -> bool: ...

    def expects_more(self) -> bool:
        """Whether a client that has said its last may still hear from the session."""
        ...

    def exit_status(self) -> int: ...


class Relay:
    """Serves standard input and output from a session of a `kind` in `SESSION_MODULES`."""

    def __init__(
        self,
        kind: str,
        framing: Framing,
        conversation: Conversation,
        no_daemon: bool,
        no_cache: bool,
    ) -> None:
        self._kind, self._no_cache = kind, no_cache
        self._framing = framing
        self._conversation = conversation
        self._local = no_daemon or not sockets.daemon_wanted()
        self._losses: list[float] = []
        self._connection: _socket.socket | None = None
        self._client_done = False
        self._client_gone = False
        self._sending = _thread.allocate_lock()
        self._noting = _thread.allocate_lock()
        self._delivering = _thread.allocate_lock()
        self._printing = _thread.allocate_lock()
        self._outcome: SimpleQueue[int | BaseException] = SimpleQueue()

    def run(self) -> int:
        """Return the exit status once the client is done, and has its answers or is gone."""
        # A session in this process raises the recursion limit, and a message may nest that deep.
        start_deep(self._carry_up)
        _thread.start_new_thread(self._watch_output, ())
        _thread.start_new_thread(self._attend, ())
        outcome = self._outcome.get()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def _attend(self) -> None:
        try:
            self._outcome.put(self._use_sessions())
        except BaseException as failure:
            self._outcome.put(failure)

    def _watch_output(self) -> None:
        """Notice that the client is gone even while there is nothing to write."""
        if not hasattr(select, "poll"):
            return
        output = select.poll()
        output.register(1, 0)
        if any(events & (select.POLLERR | select.POLLHUP) for _, events in output.poll()):
            time.sleep(_PARTING_SECONDS)  # what it said last may decide the status
            self._outcome.put(self._conversation.exit_status())

    def _use_sessions(self) -> int:
        while True:
            connection = self._connect()
            # On a thread, because the session may answer more than a socket holds meanwhile.
            _thread.start_new_thread(self._restore, (connection,))
            hung = self._carry_down(connection)
            _hang_up(connection, _socket.SHUT_RDWR)
            with self._sending, self._noting:
                self._connection = None
                connection.close()
                if self._client_gone or (self._client_done and self._conversation.all_answered()):
                    return self._conversation.exit_status()
            if self._local:
                return 1  # the session's traceback is on standard error
            now = time.monotonic()
            self._losses = [at for at in self._losses if now - at < _LOSSES_WITHIN_SECONDS] + [now]
            self._local = hung or len(self._losses) > _MAX_LOSSES

    def _connect(self) -> _socket.socket:
        try:
            caller = this_caller(no_cache=self._no_cache)
        except OSError:  # our directory was removed, which need not end a long session
            os.chdir(os.sep)
            caller = this_caller(no_cache=self._no_cache)
        if not self._local:
            try:
                connection = sockets.open_session(self._kind, caller)
            except OSError:
                self._local = True
            else:
                connection.settimeout(_PATIENCE_SECONDS)
                return connection
        from hird_service.link.local_session import open_local_session

        return open_local_session(self._kind, caller)

    def _restore(self, connection: _socket.socket) -> None:
        with self._sending:
            if connection.fileno() < 0:
                return  # lost already
            with self._noting:
                bodies = self._conversation.replay()
            self._connection = connection
            self._send(bodies)

    def _carry_up(self) -> None:
        stream = Stream(lambda size: os.read(0, size))
        try:
            for body in self._framing.messages(stream, MAX_MESSAGE_BYTES):
                if isinstance(body, Refusal):
                    self.tell(self._conversation.refusal(body.reason))
                    continue
                try:
                    with self._sending:
                        with self._noting:
                            self._client_done = not self._conversation.from_client(body)
                        self._send([body])
                except MalformedError as malformed:
                    self.tell(malformed.answer)
                if self._client_done:
                    return
        except OSError:
            pass  # as good as the end of the input
        finally:
            with self._sending:
                self._client_done = True
                self._send([])
            with self._delivering, self._noting:
                if not self._conversation.expects_more():
                    self._outcome.put(self._conversation.exit_status())

    def _send(self, bodies: list[bytes]) -> None:
        """What no session takes is in the conversation, for the next one."""
        if self._connection is None:
            return
        try:
            for body in bodies:
                self._connection.sendall(self._framing.frame(body))
        except OSError:
            _hang_up(self._connection, _socket.SHUT_RDWR)
        if self._client_done:
            _hang_up(self._connection, _socket.SHUT_WR)

    def _carry_down(self, connection: _socket.socket) -> bool:
        """Return at the end of the session, telling whether that was by its falling silent."""
        try:
            for body in self._framing.messages(Stream(connection.recv)):
                if body and isinstance(body, bytes):  # an empty one is a pulse
                    self._deliver(body)
                    with self._noting:
                        self._conversation.compact()
                if self._client_gone:
                    break
        except OSError as failure:
            return isinstance(failure, TimeoutError)
        return False

    def _deliver(self, body: bytes) -> None:
        with self._delivering:  # or the relay might end between noting an answer and writing it
            with self._noting:
                wanted = self._conversation.from_session(body)
            if wanted:
                self.tell(body)

    def tell(self, body: bytes) -> None:
        """Write a message to the client. Any thread may."""
        rest = memoryview(self._framing.frame(body))
        with self._printing:
            try:
                while rest:
                    rest = rest[os.write(1, rest) :]
            except OSError:
                self._client_gone = True


def _hang_up(connection: _socket.socket, how: int) -> None:
    try:  # noqa: SIM105 (`contextlib` is slow to import)
        connection.shutdown(how)
    except OSError:
        pass
