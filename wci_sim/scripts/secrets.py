"""What the bindings still call. `wci_sim.masking` does the work."""


class Secrets:
    def add(self, password: str) -> None:
        pass

    def notice_copy(self, field: object, value: object) -> None:
        pass

    def is_in(self, text: str) -> bool:
        return False

    def mask(self, text: str) -> str:
        return text
