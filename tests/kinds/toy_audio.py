"""A toy kind, which test_new_kind.py adds to a copy of the product."""

import base64

from markupsafe import Markup

from eraca_dash.kinds.kind import FileKind


class Audio(FileKind):
    name = "audio"
    title = "Sound"
    help = "The name of the artifact's recording."
    formats = "WAV recording"
    file_noun = "recording"

    def recognises(self, cell):
        return cell.endswith(".wav")

    def suffix(self, content):
        return "wav" if content[8:12] == b"WAVE" else None

    def render(self, study, row):
        sound = base64.b64encode(self.content(study, row)).decode()
        return Markup('<audio class="kind-audio" src="data:audio/wav;base64,{}">').format(sound)


KIND = Audio()
