use serde_json::Value;

use super::Source;
use crate::error::{Error, Escaped, Result};

/// A place in a JSON document, whose errors name it: `frames[3].frame.x`.
///
/// A member that is absent or null is a place like any other: it has no items and no members, and
/// asking for its value is an error.
#[derive(Clone, Debug)]
pub(crate) struct Json<'a> {
    pub value: &'a Value,
    place: String,
}

impl<'a> Json<'a> {
    /// Parses a document in any encoding that [`Source::text`] reads.
    pub fn parse(bytes: &[u8], source: &mut Source) -> Result<Value> {
        let text = source.text(bytes)?;
        let text = text.trim_end_matches(['\0', '\u{1a}']);
        // Two bytes of text can become a whole `Value`, and a member needs its key as well.
        let values = text.bytes().filter(|byte| b",:[{".contains(byte)).count();
        source.spend("the JSON", values, size_of::<Value>())?;
        source.spend("the JSON", text.len(), 1)?;
        serde_json::from_str(text).map_err(|error| {
            let place = format!("the JSON at line {}, column {}", error.line(), error.column());
            let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or("");
            let there = line.get(error.column().saturating_sub(1)..).unwrap_or("");
            let message = error.to_string();
            let message = message.split(" at line ").next().unwrap_or_default();
            let words = ["NaN", "Infinity", "inf"];
            if message == "number out of range" || words.iter().any(|word| there.starts_with(word))
            {
                Error::damaged(place, "has a number that is not finite")
            } else if error.is_eof() {
                Error::damaged(place, "is cut short")
            } else {
                Error::damaged(place, format!("is not valid: {message}"))
            }
        })
    }

    /// The top of a document.
    pub fn root(value: &'a Value) -> Self {
        Self { value, place: String::new() }
    }

    /// Where this is.
    pub fn place(&self) -> &str {
        if self.place.is_empty() { "the JSON" } else { &self.place }
    }

    /// An error about this place: `damaged("is negative")`.
    pub fn damaged(&self, problem: impl Into<String>) -> Error {
        Error::damaged(self.place(), problem)
    }

    fn expected(&self, kind: &str) -> Error {
        match self.value {
            Value::Null => self.damaged("is missing"),
            Value::Number(number) => self.damaged(format!("is {number}, not {kind}")),
            _ => self.damaged(format!("is not {kind}")),
        }
    }

    // These two have hundreds of callers, and run only while a file loads.
    #[inline(never)]
    fn member(&self, key: &str, value: &'a Value) -> Self {
        let dot = if self.place.is_empty() { "" } else { "." };
        Self { value, place: format!("{}{dot}{}", self.place, Escaped(key)) }
    }

    /// The member `key`, which may be absent.
    #[inline(never)]
    pub fn get(&self, key: &str) -> Self {
        self.member(key, &self.value[key])
    }

    /// Whether there is a value here.
    pub fn exists(&self) -> bool {
        !self.value.is_null()
    }

    /// `read` of this value if there is one: `json.get("name").optional(Json::text)?`.
    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.exists().then(|| read(self)).transpose()
    }

    /// An array's items.
    pub fn items(&self) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>> {
        let items = match self.value {
            Value::Array(items) => items.as_slice(),
            Value::Null => &[],
            _ => return Err(self.expected("an array")),
        };
        let place = self.place.clone();
        let item = move |(index, value)| Self { value, place: format!("{place}[{index}]") };
        Ok(items.iter().enumerate().map(item))
    }

    /// An object's members, in the file's order.
    pub fn members(&self) -> Result<impl Iterator<Item = (&'a str, Self)> + use<'a>> {
        if self.exists() && !self.value.is_object() {
            return Err(self.expected("an object"));
        }
        let this = self.clone();
        let members = self.value.as_object().into_iter().flatten();
        Ok(members.map(move |(key, value)| (key.as_str(), this.member(key, value))))
    }

    /// A whole number that fits `T`, however it is written: `100`, `100.0` or `1e2`.
    pub fn integer<T: TryFrom<i64>>(&self) -> Result<T> {
        let whole = |number: &f64| number.fract() == 0.0;
        let float = || self.value.as_f64().filter(whole).map(|number| number as i64);
        let number =
            self.value.as_i64().or_else(float).ok_or_else(|| self.expected("a whole number"))?;
        T::try_from(number)
            .map_err(|_| self.damaged(format!("is {}, which is out of range", self.value)))
    }

    /// An index into a list of `count` items.
    pub fn index(&self, count: usize) -> Result<usize> {
        match self.integer::<u64>()? {
            index if index < count as u64 => Ok(index as usize),
            index => Err(Error::out_of_range(self.place(), index, count as u64)),
        }
    }

    /// A number that is finite in single precision.
    pub fn number(&self) -> Result<f32> {
        let number = self.value.as_f64().ok_or_else(|| self.expected("a number"))?;
        match number as f32 {
            single if single.is_finite() => Ok(single),
            _ => Err(self.damaged(format!("is {number:e}, which is not finite in 32 bits"))),
        }
    }

    /// An array of exactly `N` numbers.
    pub fn numbers<const N: usize>(&self) -> Result<[f32; N]> {
        if self.value.as_array().is_none_or(|items| items.len() != N) {
            return Err(self.expected(&format!("an array of {N} numbers")));
        }
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(self.items()?) {
            *number = item.number()?;
        }
        Ok(numbers)
    }

    /// A string.
    pub fn text(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.expected("a string"))
    }

    /// A boolean.
    pub fn flag(&self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.expected("true or false"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::ImportOptions;

    fn parse(text: &str) -> Result<Value> {
        Json::parse(text.as_bytes(), &mut Source::new(&ImportOptions::new()))
    }

    #[test]
    fn whole_numbers_may_be_written_as_floats() {
        let value = parse(r#"{"a": [100, 100.0, 1e2, 1.5, -1]}"#).unwrap();
        let items = Json::root(&value).get("a").items().unwrap();
        let read: Vec<_> = items.map(|item| format!("{:?}", item.integer::<u32>())).collect();
        assert_eq!(read[..3], ["Ok(100)"; 3]);
        assert_eq!(read[3], "Err(a[3] is 1.5, not a whole number)");
        assert_eq!(read[4], "Err(a[4] is -1, which is out of range)");
    }

    #[test]
    fn numbers_that_are_not_finite_are_named() {
        for text in ["[NaN]", "[1,\n Infinity]", "[-Infinity]", "[1e999]"] {
            assert!(parse(text).unwrap_err().to_string().contains("not finite"), "{text}");
        }
        assert!(Json::root(&parse("1e39").unwrap()).number().is_err());
    }

    #[test]
    fn deep_nesting_is_an_error() {
        assert!(parse(&"[".repeat(100_000)).is_err());
    }
}
