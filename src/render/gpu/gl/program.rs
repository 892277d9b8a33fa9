//! Compiled shaders and their uniforms.

use std::ffi::CStr;

use glam::Vec4;
use miniquad::gl::*;

use super::{Gl, UNITS};
use crate::error::{Error, Result};

/// The sampler that reads each texture unit.
const SAMPLERS: [&CStr; UNITS] = [
    c"u_frame",
    c"u_shape",
    c"u_map0",
    c"u_map1",
    c"u_map2",
    c"u_map3",
    c"u_map4",
    c"u_map5",
    c"u_map6",
    c"u_map7",
    c"u_map8",
    c"u_map9",
    c"u_map10",
    c"u_map11",
    c"u_map12",
    c"u_map13",
    c"u_pictures",
    c"u_environment",
    c"u_joints",
];

/// A linked program. Besides samplers, its uniforms are two arrays of vectors: `u_batch` for one
/// draw call, and `u_drawing` for all those of a drawing.
#[derive(Clone, Copy, Debug)]
pub(in super::super) struct Program {
    name: u32,
    batch: i32,
    drawing: i32,
}

#[cfg(not(target_arch = "wasm32"))]
type Log = unsafe fn(u32, i32, *mut i32, *mut GLchar);
#[cfg(target_arch = "wasm32")]
type Log = unsafe extern "C" fn(u32, i32, *mut i32, *mut GLchar);

fn failure(what: &str, name: u32, read: Log) -> Error {
    let (mut log, mut length) = ([0u8; 2048], 0);
    // SAFETY: the driver writes no more than the length that it is given.
    unsafe { read(name, log.len() as i32, &mut length, log.as_mut_ptr().cast()) };
    let log = String::from_utf8_lossy(&log[..(length as usize).min(log.len())]);
    Error::Gpu(format!("it cannot {what} a shader: {}", log.trim()))
}

impl Gl {
    pub fn program(self, vertex: &str, fragment: &str) -> Result<Program> {
        // SAFETY: each source goes with its length, each query writes one integer, and each
        // uniform's name ends in a null.
        unsafe {
            let name = glCreateProgram();
            let mut outcome = Ok(());
            let mut status = 0;
            for (stage, source) in [(GL_VERTEX_SHADER, vertex), (GL_FRAGMENT_SHADER, fragment)] {
                let shader = glCreateShader(stage);
                glShaderSource(shader, 1, &source.as_ptr().cast(), &(source.len() as i32));
                glCompileShader(shader);
                glGetShaderiv(shader, GL_COMPILE_STATUS, &mut status);
                if status == 0 {
                    outcome = Err(failure("compile", shader, glGetShaderInfoLog));
                }
                glAttachShader(name, shader);
                glDeleteShader(shader);
            }
            glLinkProgram(name);
            glGetProgramiv(name, GL_LINK_STATUS, &mut status);
            if status == 0 {
                outcome = outcome.and(Err(failure("link", name, glGetProgramInfoLog)));
            }
            outcome.inspect_err(|_| glDeleteProgram(name))?;
            glUseProgram(name);
            for (unit, sampler) in SAMPLERS.iter().enumerate() {
                glUniform1i(glGetUniformLocation(name, sampler.as_ptr()), unit as i32);
            }
            let [batch, drawing] =
                [c"u_batch", c"u_drawing"].map(|array| glGetUniformLocation(name, array.as_ptr()));
            Ok(Program { name, batch, drawing })
        }
    }

    pub fn use_program(self, program: Program, uniforms: &[Vec4], drawing: &[Vec4; 2]) {
        // SAFETY: a `Vec4` is four floats, and no more vectors are read than the slice has.
        unsafe {
            glUseProgram(program.name);
            if program.drawing >= 0 {
                glUniform4fv(program.drawing, 2, drawing.as_ptr().cast());
            }
            if !uniforms.is_empty() {
                glUniform4fv(program.batch, uniforms.len() as i32, uniforms.as_ptr().cast());
            }
        }
    }

    pub fn delete_program(self, program: Program) {
        // SAFETY: takes no pointers.
        unsafe { glDeleteProgram(program.name) }
    }
}
