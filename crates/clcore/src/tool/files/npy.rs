//! The header of NumPy's `.npy` files.
//!
//! The crates for this format bring a parser generator, which would dominate the time to install.

/// What a `.npy` file says about its data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NpyHeader {
    /// NumPy's codes, such as `<f4`: one for a plain array, and one for each member or gap of a
    /// structured one.
    pub type_codes: Vec<String>,
    /// Whether the array is a structured one.
    pub is_structured: bool,
    /// Its size along each dimension.
    pub shape: Vec<u64>,
    /// Whether its first index varies fastest, and that matters for this shape.
    pub is_by_columns: bool,
    /// Where in the file the data begins.
    pub data_offset: u64,
}

impl NpyHeader {
    /// From the first bytes of a file; `None` if they hold no whole header.
    pub fn parse(start: &[u8]) -> Option<Self> {
        let (length, rest) = match start.strip_prefix(b"\x93NUMPY")? {
            [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
            [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
            _ => return None,
        };
        let text = rest.get(..length as usize)?;
        // It is a Python dictionary.
        let dictionary = String::from_utf8_lossy(text).replace('"', "'");
        let after = |key| Some(dictionary.split_once(&format!("'{key}':"))?.1.trim_start());

        let (sizes, _) = after("shape")?.strip_prefix('(')?.split_once(')')?;
        let sizes = sizes.split(',').map(str::trim).filter(|size| !size.is_empty());
        let shape: Vec<u64> = sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?;
        let is_structured = after("descr")?.starts_with('[');
        let mut quoted = after("descr")?.split('\'').skip(1).step_by(2).map(String::from);
        Some(Self {
            type_codes: match is_structured {
                true => quoted.filter(|word| word.starts_with(['<', '>', '|'])).collect(),
                false => vec![quoted.next()?],
            },
            is_structured,
            is_by_columns: after("fortran_order")?.starts_with("True")
                && shape.iter().filter(|&&size| size > 1).count() > 1,
            shape,
            data_offset: (start.len() - rest.len() + text.len()) as u64,
        })
    }

    /// How many elements the array has.
    pub fn count(&self) -> u64 {
        self.shape.iter().fold(1, |count, &size| count.saturating_mul(size))
    }
}
