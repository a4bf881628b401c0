"""A form's named controls, entries and files, as scripts see them."""

from wci_sim.dom import Control, Element, Entry, File, FormDataEvent, FormElement, InputElement
from wci_sim.dom.forms import encoding
from wci_sim.scripts.bindings import WrongTypeError
from wci_sim.scripts.members import as_custom_control
from wci_sim.scripts.remote_objects import shaped, to_bytes
from wci_sim.scripts.service import Service

_WireFile = tuple[str, str, str]
_WireEntries = list[tuple[str, str | _WireFile]]


class Forms(Service):
    def control_names(self, form: FormElement) -> object:
        """What has changed since the last time."""

        def read() -> list[str]:
            return [name for control in form.elements for name in (control.attr("name"), control.attr("id")) if name]

        return self.realm.calls.live_lists.if_changed("names of elements", form, (), read)

    def controls_named(self, form: FormElement, name: str) -> list[Control]:
        return [control for control in form.elements if name in (control.attr("name"), control.attr("id"))]

    def form_entries(self, form: FormElement, submitter: Control | None) -> _WireEntries:
        self.realm.policy_check.note_read(form)
        return _to_wire(form.entry_list(submitter))

    def event_entries(self, event: int) -> _WireEntries:
        return _to_wire(self._form_data_event(event).entries)

    def set_event_entries(self, event: int, entries: object) -> None:
        self._form_data_event(event).entries = _from_wire(entries)

    def multipart(self, entries: object) -> tuple[str | None, str]:
        post = encoding.as_post("", _from_wire(entries), "UTF-8", encoding.MULTIPART, is_plain=False)
        return post.content_type, post.body.decode("latin-1")

    def files(self, field: InputElement) -> list[_WireFile]:
        return list(map(_wire_file, field.files))

    def file_choice(self, field: InputElement) -> int | None:
        """A number that changes whenever its files do. None for an input of another type."""
        if field.kind.mode != "filename":
            return None
        return field.times_files_were_set if field.files else 0

    def set_files(self, field: InputElement, files: object) -> None:
        field.files = list(map(_file, shaped(files, list[_WireFile])))

    def set_custom_value(self, element: Element, value: object, entries: object) -> None:
        single = None if value is None else _from_wire([("", value)])[0].value
        as_custom_control(element).set_form_value(single if entries is None else _from_wire(entries))

    def _form_data_event(self, number: int) -> FormDataEvent:
        event = self.realm.listeners.event(number)
        if not isinstance(event, FormDataEvent):
            raise WrongTypeError("Illegal invocation")
        return event


def _to_wire(entries: list[Entry]) -> _WireEntries:
    return [(name, value if isinstance(value, str) else _wire_file(value)) for name, value in entries]


def _wire_file(file: File) -> _WireFile:
    return file.name, file.content.decode("latin-1"), file.type


def _file(wire: _WireFile) -> File:
    return File(wire[0], to_bytes(wire[1]), wire[2])


def _from_wire(entries: object) -> list[Entry]:
    return [
        Entry(name, value if isinstance(value, str) else _file(value)) for name, value in shaped(entries, _WireEntries)
    ]
