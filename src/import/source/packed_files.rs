//! What stands for the file system in a browser: the files that `kinora web` packed with the
//! program, and those that were dropped on it. The page's script hands them over.
#![allow(unsafe_code, reason = "functions that the page calls")]

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::sound::lock;

static FILES: Mutex<BTreeMap<PathBuf, Arc<[u8]>>> = Mutex::new(BTreeMap::new());

fn find(path: &Path) -> io::Result<Arc<[u8]>> {
    let problem = "it was not packed with the program (see `kinora web --pack`), or dropped on it";
    let found = lock(&FILES).get(&resolved(path)).cloned();
    found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, problem))
}

/// The path from the root, which is also the current folder.
fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::from("/");
    for component in path.components() {
        match component {
            Component::ParentDir if resolved.file_name().is_some() => _ = resolved.pop(),
            Component::ParentDir | Component::Normal(_) => resolved.push(component),
            _ => {}
        }
    }
    resolved
}

pub(crate) fn size(path: &Path) -> io::Result<u64> {
    Ok(find(path)?.len() as u64)
}

pub(crate) fn open(path: &Path) -> io::Result<impl Read> {
    find(path).map(Cursor::new)
}

pub(crate) fn list(folder: &Path) -> io::Result<impl Iterator<Item = io::Result<PathBuf>>> {
    let (files, wanted) = (lock(&FILES), resolved(folder));
    let inside = files.keys().filter(|path| path.parent() == Some(&wanted));
    let paths: Vec<_> = inside.filter_map(|path| Some(folder.join(path.file_name()?))).collect();
    Ok(paths.into_iter().map(Ok))
}

pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    Ok(resolved(path))
}

/// Forgets the files for whose paths `is_stale` holds.
pub(crate) fn remove(is_stale: impl Fn(&Path) -> bool) {
    lock(&FILES).retain(|path, _| !is_stale(path));
}

/// Memory for the page to fill and hand back, or null if there is not that much.
#[unsafe(no_mangle)]
extern "C" fn kinora_allocate(length: usize) -> *mut u8 {
    let mut bytes = Vec::<u8>::new();
    if bytes.try_reserve_exact(length).is_err() {
        return std::ptr::null_mut();
    }
    bytes.resize(length, 0);
    Box::into_raw(bytes.into_boxed_slice()).cast()
}

/// Takes back what the page has filled.
///
/// # Safety
/// `bytes` must come from `kinora_allocate(length)`, and be taken only once.
pub(crate) unsafe fn take(bytes: *mut u8, length: usize) -> Box<[u8]> {
    // SAFETY: the caller vouches that this was such a box.
    unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(bytes, length)) }
}

/// Adds a file, given as its path, a null, and its content.
#[unsafe(no_mangle)]
unsafe extern "C" fn kinora_add_file(entry: *mut u8, length: usize) {
    // SAFETY: the page has the pointer from `kinora_allocate`.
    let entry = unsafe { take(entry, length) };
    if let Some(end) = entry.iter().position(|&byte| byte == 0) {
        let path = resolved(Path::new(&*String::from_utf8_lossy(&entry[..end])));
        lock(&FILES).insert(path, entry[end + 1..].into());
    }
}
