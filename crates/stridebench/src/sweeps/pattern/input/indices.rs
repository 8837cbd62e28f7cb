//! A file that holds nothing but indices.

use std::{fs::File, io::Read, path::Path};

use clcore::{Error, Result, files::NpyHeader, text};

use super::MOST_FILE_BYTES;
use crate::sweeps::pattern::notation::{self, LARGEST_NUMBER, MOST_INDICES};

/// Numbers with spaces, commas or brackets between them. A `#` starts a comment.
pub fn of_text(path: &Path, text: &str) -> Result<Vec<u64>> {
    let mut indices = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let words = line.split('#').next().unwrap_or_default();
        let words = words.split(|c: char| c.is_whitespace() || ",[]".contains(c));
        for word in words.filter(|word| !word.is_empty()) {
            let mistake = |why: String| {
                Error::Input(format!("{}:{number}: {}", text::path(path), text::clean(&why)))
            };
            indices.push(notation::number(word).map_err(mistake)?);
        }
    }
    within_limits(path, indices.len() as u64).map(|()| indices)
}

pub fn of_npy(path: &Path) -> Result<Vec<u64>> {
    let refuse = |why: &str| Error::Input(format!("{} {}", text::path(path), text::clean(why)));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_FILE_BYTES).read_to_end(&mut bytes))
        .map_err(|error| Error::Input(format!("cannot read {}: {error}", text::path(path))))?;
    let header = NpyHeader::parse(&bytes)
        .ok_or_else(|| refuse("is not a .npy file; write one with numpy.save"))?;
    let code = header.type_codes.concat();
    let (is_signed, width) = match code.as_bytes() {
        [b'<' | b'|', sign @ (b'i' | b'u'), width @ (b'1' | b'2' | b'4' | b'8')]
            if !header.is_structured =>
        {
            (*sign == b'i', usize::from(width - b'0'))
        }
        _ => {
            return Err(refuse(&format!(
                "holds {code}, and not little-endian integers; save it with astype('int64')"
            )));
        }
    };
    if header.is_by_columns {
        return Err(refuse("is in Fortran order; save numpy.ascontiguousarray of it"));
    }
    within_limits(path, header.count())?;
    let data = bytes[header.data_offset as usize..].get(..header.count() as usize * width);
    let index = |(place, element): (usize, &[u8])| {
        let value = element.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
        let is_negative = is_signed && element[width - 1] >= 0x80;
        Some(value)
            .filter(|&value| !is_negative && value <= LARGEST_NUMBER)
            .ok_or_else(|| refuse(&format!("has an index below 0 or past 2^48, at place {place}")))
    };
    data.ok_or_else(|| refuse("is cut short"))?.chunks(width).enumerate().map(index).collect()
}

fn within_limits(path: &Path, count: u64) -> Result<()> {
    if (1..=MOST_INDICES).contains(&count) {
        return Ok(());
    }
    Err(Error::Input(format!(
        "{} holds {count} indices, and must hold from 1 to {MOST_INDICES}",
        text::path(path)
    )))
}
