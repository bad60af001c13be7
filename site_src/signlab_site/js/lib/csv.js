/** @typedef {(string | number | null | undefined)[][]} Rows */

/**
 * Rows as spreadsheets read them. Text that could pass for a formula gets an apostrophe first.
 * @param {Rows} rows
 */
export function csv(rows) {
  /** @param {Rows[0][0]} value */
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    return `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  };
  return `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}
