//! A private X server, the programs that run on it, and what it shows.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use kinora::draw::Image;
use tempfile::TempDir;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Running {
    pub fn exit_status(&mut self) -> ExitStatus {
        eventually("the program to end", || self.0.try_wait().unwrap())
    }
}

/// Asks until there is an answer.
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        sleep(Duration::from_millis(25));
    }
}

pub struct Screen {
    _server: Running,
    name: String,
    /// Holds the server's pixels, and is the folder in which programs run.
    pub folder: TempDir,
}

impl Screen {
    /// A server on a free display, started with these extra arguments.
    pub fn new(arguments: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let mut server = Command::new("Xvfb");
        server.args(
            "-displayfd 1 -noreset -nocursor -nolisten tcp -screen 0 1400x900x24 -fbdir".split(' '),
        );
        server.arg(folder.path()).args(arguments).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Running(server.spawn().expect("Xvfb is not installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        Self { _server: server, name: format!(":{}", number.trim()), folder }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").current_dir(&self.folder);
        command
    }

    /// Runs xdotool, and gives what it printed.
    pub fn xdotool(&self, arguments: &str) -> String {
        let output = self.command("xdotool").args(arguments.split(' ')).output();
        String::from_utf8(output.expect("xdotool is not installed").stdout).unwrap().trim().into()
    }

    /// Waits for the window with "kinora" in its title, puts it in the corner and focuses it.
    pub fn window(&self) -> String {
        let found =
            || Some(self.xdotool("search --onlyvisible --name kinora")).filter(|id| !id.is_empty());
        let id = eventually("a window", found);
        self.xdotool(&format!("windowmove {id} 0 0 windowfocus --sync {id}"));
        id
    }

    /// What the screen shows now, from the server's file in XWD format.
    pub fn picture(&self) -> Image {
        let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(file[index * 4..][..4].try_into().unwrap());
        let (width, height, start) = (field(4), field(5), field(0) + field(19) * 12);
        let pixels = file[start as usize..].as_chunks().0.iter().take((width * height) as usize);
        Image::new(width, height, pixels.flat_map(|&[b, g, r, _]| [r, g, b, 255]).collect())
            .unwrap()
    }

    /// Waits until the screen satisfies `test`.
    pub fn expect(&self, what: &str, mut test: impl FnMut(&Image) -> bool) -> Image {
        eventually(what, || Some(self.picture()).filter(&mut test))
    }
}
