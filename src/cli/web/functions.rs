//! Merges a program's identical functions and puts the rest in the order that compresses best,
//! which saves about a fifteenth.

use std::collections::HashMap;
use std::ops::Range;

use wasmparser::{
    BinaryReader, ElementItems, ExternalKind, Operator, OperatorsReader, Parser, Payload, TypeRef,
};

use super::similar;

const FUNCTION_SECTION: u8 = 3;
const CODE_SECTION: u8 = 10;
/// The magic number and the version.
const HEADER: usize = 8;

/// The same program with its functions in another order, unless it holds something that names them
/// in a way that is unknown here, as debugging information does.
pub(super) fn reordered(wasm: &[u8]) -> Option<Vec<u8>> {
    let module = Module::read(wasm)?;
    let twins = module.twins()?;
    let kept = Vec::from_iter((0..twins.len()).filter(|&own| twins[own] == own));
    let bodies: Vec<_> = kept.iter().map(|&own| &wasm[module.bodies[own].clone()]).collect();
    module.write(&Vec::from_iter(similar::order(&bodies).into_iter().map(|at| kept[at])), &twins)
}

#[derive(Default)]
struct Module<'a> {
    wasm: &'a [u8],
    sections: Vec<(u8, Range<usize>)>,
    /// Imported functions are numbered first, and keep their numbers.
    imported: usize,
    /// The type and the code of each of its own.
    types: Vec<u32>,
    bodies: Vec<Range<usize>>,
    /// Wherever the number of a function is written, in order.
    references: Vec<usize>,
}

impl<'a> Module<'a> {
    fn read(wasm: &'a [u8]) -> Option<Self> {
        let mut module = Self { wasm, ..Self::default() };
        let narrow = |range: Range<u64>| range.start as usize..range.end as usize;
        for payload in Parser::new(0).parse_all(wasm) {
            let payload = payload.ok()?;
            module.sections.extend(payload.as_section().map(|(id, range)| (id, narrow(range))));
            match payload {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        module.imported += usize::from(matches!(import.ok()?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::FunctionSection(types) => {
                    module.types = types.into_iter().collect::<Result<_, _>>().ok()?;
                }
                Payload::GlobalSection(globals) => {
                    for global in globals {
                        module.note_calls(global.ok()?.init_expr.get_operators_reader())?;
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports.into_iter_with_offsets() {
                        let (start, export) = export.ok()?;
                        if export.kind == ExternalKind::Func {
                            // The number follows the name, and a byte for the kind.
                            let (length, name) = module.number_at(start as usize)?;
                            module.references.push(name + length + 1);
                        }
                    }
                }
                Payload::StartSection { range, .. } => module.references.push(range.start as usize),
                Payload::ElementSection(elements) => {
                    for element in elements {
                        let ElementItems::Functions(items) = element.ok()?.items else {
                            return None;
                        };
                        for item in items.into_iter_with_offsets() {
                            module.references.push(item.ok()?.0 as usize);
                        }
                    }
                }
                Payload::CodeSectionEntry(body) => {
                    module.bodies.push(narrow(body.range()));
                    module.note_calls(body.get_operators_reader().ok()?)?;
                }
                Payload::CustomSection(custom)
                    if !["producers", "target_features"].contains(&custom.name()) =>
                {
                    return None;
                }
                _ => {}
            }
        }
        Some(module)
    }

    fn note_calls(&mut self, mut code: OperatorsReader) -> Option<()> {
        use Operator::{Call, RefFunc, ReturnCall};
        while !code.eof() {
            let (operator, start) = code.read_with_offset().ok()?;
            if let Call { .. } | ReturnCall { .. } | RefFunc { .. } = operator {
                self.references.push(start as usize + 1);
            }
        }
        Some(())
    }

    /// The number that starts at a place, and where it ends.
    fn number_at(&self, start: usize) -> Option<(usize, usize)> {
        let mut reader = BinaryReader::new(&self.wasm[start..], 0);
        Some((reader.read_var_u32().ok()? as usize, start + reader.current_position()))
    }

    /// For each of its own functions, the first that does the same. Two that call twins are twins.
    fn twins(&self) -> Option<Vec<usize>> {
        let mut twins = Vec::from_iter(0..self.bodies.len());
        loop {
            let (numbers, mut firsts) = (self.numbers(twins.iter().copied()), HashMap::new());
            let first = |(own, body)| {
                let whole = (self.types.get(own)?, self.renumbered(body, &numbers)?);
                Some(*firsts.entry(whole).or_insert(own))
            };
            let found = self.bodies.iter().enumerate().map(first).collect::<Option<Vec<_>>>()?;
            if found == twins {
                return Some(twins);
            }
            twins = found;
        }
    }

    /// The number of every function, given the place of each of its own.
    fn numbers(&self, places: impl Iterator<Item = usize>) -> Vec<usize> {
        (0..self.imported).chain(places.map(|place| self.imported + place)).collect()
    }

    /// Writes the functions in `order`. Each other one is stood for by its twin.
    fn write(&self, order: &[usize], twins: &[usize]) -> Option<Vec<u8>> {
        let mut places = vec![0; twins.len()];
        order.iter().enumerate().for_each(|(new, &old)| places[old] = new);
        let numbers = self.numbers(twins.iter().map(|&twin| places[twin]));
        let mut wasm = self.wasm[..HEADER].to_vec();
        for (id, range) in &self.sections {
            let mut section = Vec::new();
            match *id {
                FUNCTION_SECTION => {
                    put_number(&mut section, order.len());
                    order
                        .iter()
                        .for_each(|&old| put_number(&mut section, self.types[old] as usize));
                }
                CODE_SECTION => {
                    put_number(&mut section, order.len());
                    for &old in order {
                        put_sized(&mut section, &self.renumbered(&self.bodies[old], &numbers)?);
                    }
                }
                _ => section = self.renumbered(range, &numbers)?,
            }
            wasm.push(*id);
            put_sized(&mut wasm, &section);
        }
        Some(wasm)
    }

    /// A part of the program, with the new number of each function that it refers to.
    fn renumbered(&self, part: &Range<usize>, numbers: &[usize]) -> Option<Vec<u8>> {
        let before = |place| self.references.partition_point(|&reference| reference < place);
        let (mut bytes, mut copied) = (Vec::new(), part.start);
        for &reference in &self.references[before(part.start)..before(part.end)] {
            let (old, end) = self.number_at(reference)?;
            bytes.extend_from_slice(&self.wasm[copied..reference]);
            put_number(&mut bytes, *numbers.get(old)?);
            copied = end;
        }
        bytes.extend_from_slice(&self.wasm[copied..part.end]);
        Some(bytes)
    }
}

/// Appends a number as LEB128.
pub(super) fn put_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Appends something after its length.
fn put_sized(bytes: &mut Vec<u8>, contents: &[u8]) {
    put_number(bytes, contents.len());
    bytes.extend_from_slice(contents);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An imported function, an empty one of type 0, and one of type 1 that calls them both. The
    /// last is exported, and a table holds the two. They have the numbers `empty` and `caller`.
    fn module(empty: u8, caller: u8) -> Vec<u8> {
        let (mut types, mut bodies) =
            ([0, 1], [&[2, 0, 0x0b][..], &[6, 0, 0x10, 0, 0x10, empty, 0x0b]]);
        if caller < empty {
            types.reverse();
            bodies.reverse();
        }
        [
            &b"\0asm\x01\0\0\0"[..],
            &[1, 8, 2, 0x60, 0, 0, 0x60, 1, 0x7f, 0],
            &[2, 7, 1, 1, b'm', 1, b'f', 0, 0],
            &[3, 3, 2, types[0], types[1]],
            &[4, 4, 1, 0x70, 0, 2],
            &[7, 6, 1, 2, b'g', b'o', 0, caller],
            &[9, 8, 1, 0, 0x41, 0, 0x0b, 2, empty, caller],
            &[10, 11, 2],
            &bodies.concat(),
        ]
        .concat()
    }

    #[test]
    fn calls_exports_and_tables_follow_their_functions() {
        let written = Module::read(&module(1, 2)).unwrap().write(&[1, 0], &[0, 1]);
        assert_eq!(written, Some(module(2, 1)));
    }

    #[test]
    fn functions_are_twins_if_their_types_are_the_same_and_they_call_twins() {
        let (empty, calling) = ([2, 0, 0x0b], |callee| [4, 0, 0x10, callee, 0x0b]);
        let wasm = [
            &b"\0asm\x01\0\0\0"[..],
            &[1, 8, 2, 0x60, 0, 0, 0x60, 1, 0x7f, 0],
            &[3, 7, 6, 0, 0, 1, 0, 0, 0],
            &[10, 25, 6],
            &[empty; 3].concat(),
            &[calling(0), calling(1), calling(3)].concat(),
        ]
        .concat();
        assert_eq!(Module::read(&wasm).unwrap().twins(), Some(vec![0, 0, 2, 3, 3, 5]));
        assert_eq!(Module::read(&reordered(&wasm).unwrap()).unwrap().bodies.len(), 4);
    }

    #[test]
    fn a_program_with_names_for_debugging_is_left_alone() {
        let plain = module(1, 2);
        assert!(reordered(&plain).is_some());
        assert_eq!(reordered(&[&plain[..], b"\0\x05\x04name"].concat()), None);
    }
}
