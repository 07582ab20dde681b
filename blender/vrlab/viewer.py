"""The running vrlab."""

import subprocess
from pathlib import Path

# Long enough for vrlab to refuse its config, and short enough that Blender does not seem to hang.
START_S = 1.0


class ViewerError(Exception):
    pass


class Viewer:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def show(self, program: str, file: Path, log: Path) -> None:
        """A vrlab that already shows this file notices the new copy by itself."""
        command = [program, str(file)]
        if self.process and self.process.poll() is None and self.process.args == command:
            return
        self.stop()
        try:
            with log.open("wb") as messages:
                self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=messages)
        except OSError as error:
            remedy = "choose the program under Edit > Preferences > Add-ons > View in VR"
            raise ViewerError(f"{program} cannot be started ({error.strerror}); {remedy}") from error
        try:
            self.process.wait(START_S)
        except subprocess.TimeoutExpired:
            return
        raise ViewerError(f"vrlab ended at once:\n{log.read_text('utf-8', 'replace')}")

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()
