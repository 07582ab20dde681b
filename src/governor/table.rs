//! CSV files, as people and spreadsheets write them.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use csv::StringRecord;

pub struct Table<'a> {
    text: &'a str,
    path: &'a Path,
    reader: csv::Reader<&'a [u8]>,
    /// In lower case.
    pub header: StringRecord,
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str, path: &'a Path) -> Result<Self> {
        let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).flexible(true).from_reader(text.as_bytes());
        let header: StringRecord = reader.headers()?.iter().map(str::to_ascii_lowercase).collect();
        ensure!(
            header.len() != 1 || !header[0].contains([';', '\t']),
            "{}:1: the columns need commas between them; save the file with those, and with decimal points",
            path.display()
        );
        Ok(Self { text, path, reader, header })
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|column| column == name)
    }

    /// Reads each row, given with the header. An error gets the file's name and the line.
    pub fn read<T>(mut self, read: impl Fn(&StringRecord, &StringRecord) -> Result<T>) -> Result<Vec<T>> {
        let checked = |row: &StringRecord| {
            ensure!(!row.as_slice().contains(['\r', '\n']), "a quote is not closed on its line; close or remove it");
            ensure!(
                row.iter().skip(self.header.len()).all(str::is_empty),
                "the row has more values than there are columns; write decimals with a point"
            );
            read(row, &self.header)
        };
        let mut rows = Vec::new();
        for row in self.reader.records() {
            let row = row.with_context(|| format!("{} cannot be read as CSV", self.path.display()))?;
            // Spreadsheets leave rows and columns of bare commas.
            if !row.as_slice().is_empty() {
                let placed = |error| anyhow!("{}:{}: {error}", self.path.display(), line_of(&row, self.text));
                rows.push(checked(&row).map_err(placed)?);
            }
        }
        Ok(rows)
    }
}

/// The reader's position is before any blank lines, and inside a CRLF.
fn line_of(row: &StringRecord, text: &str) -> usize {
    let from_row = text[row.position().map_or(0, |at| at.byte() as usize)..].trim_start_matches(['\r', '\n']);
    1 + text[..text.len() - from_row.len()].replace("\r\n", "\n").matches(['\r', '\n']).count()
}
