"""`ledger.hird` as a service, with the edits that its tests deploy."""

from tests.replay.stage import LOG, calls
from tests.resume.service import Service

OLD_STATE = "{ time: Clock, n: Int }"
MIGRATE = f'  migrate: fn(old: {OLD_STATE}) = {{ time: old.time, n: old.n, word: "moved" }},\n'


class Shop(Service):
    def __init__(self, hird):
        super().__init__(hird, "", name="ledger")
        self.state = self.folder / f"{LOG}.state"

    def checkpoint_often(self):
        self.hird.env["HIRD_CHECKPOINT_EVERY"] = "10"

    def checkpoints(self):
        return sorted(self.state.glob("checkpoint-*"))

    def segments(self):
        return sorted(self.folder.glob(f"{LOG}.{'[0-9]' * 6}"))

    def calls(self):
        return calls("".join(self._read(file.name) for file in [*self.segments(), self.log]))

    def ticks(self):
        """The number of each tick that really ran."""
        return [int(name[4:].split("/")[0]) for name in self.made() if name.startswith("tick")]

    def run_on(self, *options, ticks=3):
        """Resume, and wait until the ticker has gone further."""
        before = len(self.ticks())
        process = self.begin("--resume", *options)
        self.until(process, lambda: len(self.ticks()) >= before + ticks)
        return process

    def cycle(self, *options, ticks=3):
        return self.stop_cleanly(self.run_on(*options, ticks=ticks))

    def assert_each_tick_once(self):
        """A kill may repeat a call that was in flight, but then with its id."""
        ticks = [
            int(name[4:].split("/")[0])
            for name, _ in dict.fromkeys(map(tuple, self._marks()))
            if name.startswith("tick")
        ]
        assert ticks == list(range(len(ticks)))

    def add_word(self):
        """Give the ticker's state another field, which shows in its calls."""
        self.edit(f"state: {OLD_STATE},", "state: { time: Clock, n: Int, word: String },")
        self.edit("{ time: time, n: 0 }", '{ time: time, n: 0, word: "fresh" }')
        self.edit('"tick\\{s.n}"', '"tick\\{s.n}/\\{s.word}"')

    def add_migrate(self):
        self.edit("  handle Tick,", MIGRATE + "  handle Tick,")

    def check_against(self, *options):
        files, made = self.files(), self.made()
        done = self.hird("check", self.source.name, "--against", LOG, *options)
        assert (self.files(), self.made()) == (files, made)
        return done
