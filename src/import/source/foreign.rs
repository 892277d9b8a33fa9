//! Formats that people often have and Kinora does not read, each with what to do about it.

use std::path::Path;

use crate::error::Error;

const TO_GLTF: &str = "export it as glTF 2.0, which Blender can do";
const TO_SHEET: &str = "export it as a sprite sheet with JSON, a GIF or an APNG";
const TO_PNG: &str = "save it as a PNG";
const TO_SVG: &str = "export it as SVG";
const UNPACK: &str = "unpack it first";

/// A format's name, endings, first bytes and remedy.
type Row<'a> = (&'a str, &'a [&'a str], &'a [&'a [u8]], &'a str);

const TABLE: &[Row<'static>] = &[
    ("an FBX file", &["fbx"], &[b"Kaydara FBX", b"; FBX"], TO_GLTF),
    ("an OBJ file", &["obj"], &[], TO_GLTF),
    ("a Blender file", &["blend"], &[b"BLENDER"], "export it from Blender as glTF 2.0"),
    ("a COLLADA file", &["dae"], &[], TO_GLTF),
    ("a USD file", &["usd", "usda", "usdc", "usdz"], &[b"PXR-USDC", b"#usda"], TO_GLTF),
    ("an STL file", &["stl"], &[], TO_GLTF),
    ("a PLY file", &["ply"], &[], TO_GLTF),
    ("an Alembic file", &["abc"], &[b"Ogawa"], TO_GLTF),
    ("a 3ds Max or Maya file", &["3ds", "max", "ma", "mb"], &[], "export it as glTF 2.0"),
    ("a voxel model", &["vox"], &[b"VOX "], "export it as glTF 2.0"),
    ("a Blockbench file", &["bbmodel"], &[], "export it from Blockbench as glTF 2.0"),
    (
        "a model of another format",
        &["3mf", "b3d", "c4d", "iqm", "lwo", "md2", "md3", "pmx", "skp", "wrl", "x3d"],
        &[],
        "export it as glTF 2.0",
    ),
    ("a Lottie animation", &["lottie", "tgs"], &[], TO_SHEET),
    ("a Spine, Spriter or Rive file", &["spine", "skel", "scml", "riv"], &[], TO_SHEET),
    ("an atlas in XML, plist or text", &["atlas", "plist"], &[], "export it with JSON"),
    ("a Photoshop file", &["psd"], &[b"8BPS"], TO_PNG),
    ("a painting program's file", &["kra", "xcf", "ora", "pxo", "pyxel", "piskel"], &[], TO_PNG),
    ("a KTX texture", &[], &[b"\xABKTX"], TO_PNG),
    ("a DDS texture", &[], &[b"DDS "], TO_PNG),
    ("a PDF file", &[], &[b"%PDF"], TO_SVG),
    ("an Illustrator or EPS file", &["ai", "eps"], &[], TO_SVG),
    ("a video", &["mp4", "webm", "mov"], &[], "convert it to a GIF, an APNG or a WebP"),
    ("a ZIP archive", &["zip"], &[b"PK\x03\x04"], UNPACK),
    ("an archive", &["7z", "rar", "tar", "tgz", "unitypackage"], &[], UNPACK),
    ("a Zstandard-compressed file", &[], &[b"\x28\xB5\x2F\xFD"], UNPACK),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Foreign {
    pub name: &'static str,
    pub remedy: &'static str,
}

impl Foreign {
    pub const WEB_PAGE: Self = Self { name: "a web page", remedy: "download the file itself" };
    pub const LOTTIE: Self = Self { name: "a Lottie animation", remedy: TO_SHEET };
    pub const SPINE: Self = Self { name: "a Spine or DragonBones skeleton", remedy: TO_SHEET };

    pub fn by_content(bytes: &[u8]) -> Option<Self> {
        let row = TABLE.iter().find(|row| row.2.iter().any(|magic| bytes.starts_with(magic)))?;
        Some(Self { name: row.0, remedy: row.3 })
    }

    pub fn by_ending(path: &Path) -> Option<Self> {
        let ending = path.extension()?.to_ascii_lowercase();
        let row = TABLE.iter().find(|row| row.1.iter().any(|known| ending == *known))?;
        Some(Self { name: row.0, remedy: row.3 })
    }

    pub fn error(self) -> Error {
        Error::damaged("the file", format!("is {}, which is not read; {}", self.name, self.remedy))
    }
}
