// The properties that mirror ARIA's attributes: https://w3c.github.io/aria/#ARIAMixin

import { define } from "./globals.js";

const NAMES = `Atomic AutoComplete Busy Checked ColCount ColIndex ColSpan Current Description Disabled Expanded HasPopup
  Hidden Invalid KeyShortcuts Label Level Live Modal MultiLine MultiSelectable Orientation Placeholder PosInSet Pressed
  ReadOnly Relevant Required RoleDescription RowCount RowIndex RowSpan Selected SetSize Sort ValueMax ValueMin ValueNow
  ValueText`;

/** `read(object, attribute)` gives a string or null, and `write(object, attribute, value)` takes the same. */
export function addAria(prototype, read, write) {
  for (const name of ["", ...NAMES.split(/\s+/)]) {
    const attribute = name ? `aria-${name.toLowerCase()}` : "role";
    define(prototype, name ? `aria${name}` : "role", {
      get() {
        return read(this, attribute);
      },
      set(value) {
        write(this, attribute, value === null || value === undefined ? null : `${value}`);
      },
    });
  }
}
