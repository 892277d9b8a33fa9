// The OpenGL functions that miniquad and Kinora import, on the WebGL 2 context that `context` gives.
// `program` gives the instance's exports.
function glImports(context, program) {
  // OpenGL names its objects by number, and WebGL gives out the objects themselves.
  const objects = new Map();
  const numbers = new WeakMap();
  let count = 0;
  const object = (number) => objects.get(number) ?? null;
  function numbered(made) {
    if (!made) return 0;
    objects.set(++count, made);
    numbers.set(made, count);
    return count;
  }

  const view = (Type, pointer, length) => new Type(program().memory.buffer, pointer >>> 0, length);
  const text = (pointer, length) => readText(program().memory, pointer, length);
  const put = (Type, pointer, values) => view(Type, pointer, values.length).set(values);
  const PIXELS = { 0x1401: Uint8Array, 0x1403: Uint16Array, 0x1405: Uint32Array, 0x1406: Float32Array };
  const pixels = (type, pointer) => (pointer ? view(PIXELS[type], pointer) : null);
  const imports = {};
  const method = (name) => name[0].toLowerCase() + name.slice(1);
  const each = (names, make) => names.split(/\s+/).forEach((name) => (imports[`gl${name}`] = make(method(name))));

  each(
    `ActiveTexture BlendEquationSeparate BlendFunc BlendFuncSeparate BlitFramebuffer CheckFramebufferStatus Clear
    ClearColor ClearStencil ColorMask CullFace DepthFunc DepthMask Disable DisableVertexAttribArray DrawArrays
    DrawArraysInstanced DrawElements DrawElementsInstanced Enable EnableVertexAttribArray Finish Flush FrontFace
    GenerateMipmap GetError PixelStorei PolygonOffset ReadBuffer RenderbufferStorage RenderbufferStorageMultisample
    Scissor StencilFuncSeparate StencilMaskSeparate StencilOpSeparate TexParameteri VertexAttribDivisor
    VertexAttribIPointer VertexAttribPointer Viewport`,
    (name) => (...values) => context()[name](...values),
  );
  each("BindVertexArray CompileShader LinkProgram UseProgram", (name) => (one) => context()[name](object(one)));
  each("AttachShader DetachShader", (name) => (one, other) => context()[name](object(one), object(other)));
  each("BindBuffer BindFramebuffer BindRenderbuffer BindTexture", (name) => (target, bound) => {
    context()[name](target, object(bound));
  });
  each("CreateProgram CreateShader", (name) => (...kind) => numbered(context()[name](...kind)));
  const remove = (kind, number) => {
    context()[`delete${kind}`](object(number));
    objects.delete(number);
  };
  for (const kind of ["Buffer", "Framebuffer", "Renderbuffer", "Texture", "VertexArray"]) {
    imports[`glGen${kind}s`] = (length, out) =>
      put(Uint32Array, out, Array.from({ length }, () => numbered(context()[`create${kind}`]())));
    imports[`glDelete${kind}s`] = (length, list) => view(Uint32Array, list, length).forEach((one) => remove(kind, one));
  }
  for (const kind of ["Program", "Shader"]) {
    const INFO_LOG_LENGTH = 0x8b84;
    const log = (number) => new TextEncoder().encode(context()[`get${kind}InfoLog`](object(number)) ?? "");
    imports[`glDelete${kind}`] = (number) => remove(kind, number);
    imports[`glGet${kind}iv`] = (number, name, out) => {
      const value = name === INFO_LOG_LENGTH ? log(number).length + 1 : context()[`get${kind}Parameter`](object(number), name);
      put(Int32Array, out, [value]);
    };
    imports[`glGet${kind}InfoLog`] = (number, room, length, out) => {
      const bytes = log(number).subarray(0, room - 1);
      put(Uint8Array, out, [...bytes, 0]);
      if (length) put(Int32Array, length, [bytes.length]);
    };
  }
  for (const size of [1, 2, 3, 4]) {
    for (const [name, Type] of [[`${size}fv`, Float32Array], [`${size}iv`, Int32Array]]) {
      imports[`glUniform${name}`] = (place, length, values) =>
        context()[`uniform${name}`](object(place), view(Type, values, size * length));
    }
  }
  const state = (name) => {
    const value = context().getParameter(name);
    return value?.length ? value : [numbers.get(value) ?? Number(value)];
  };

  return Object.assign(imports, {
    glGetIntegerv: (name, out) => put(Int32Array, out, state(name)),
    glGetFloatv: (name, out) => put(Float32Array, out, state(name)),
    glGetString(name) {
      const bytes = new TextEncoder().encode(`${context().getParameter(name)}\0`);
      const pointer = program().allocate_vec_u8(bytes.length);
      put(Uint8Array, pointer, bytes);
      return pointer;
    },
    // Only desktop OpenGL is asked for its extensions.
    glGetStringi: () => 0,
    glGetAttribLocation: (linked, name) => context().getAttribLocation(object(linked), text(name)),
    glGetUniformLocation: (linked, name) => numbered(context().getUniformLocation(object(linked), text(name))) || -1,
    glShaderSource(shader, length, parts, lengths) {
      const part = (pointer, at) => text(pointer, lengths ? view(Int32Array, lengths, length)[at] : undefined);
      context().shaderSource(object(shader), Array.from(view(Uint32Array, parts, length), part).join(""));
    },
    glUniform1i: (place, value) => context().uniform1i(object(place), value),
    glUniformMatrix4fv: (place, length, transpose, values) =>
      context().uniformMatrix4fv(object(place), transpose, view(Float32Array, values, 16 * length)),
    glBufferData: (target, size, data, usage) =>
      context().bufferData(target, data && size ? view(Uint8Array, data, size) : size, usage),
    glBufferSubData: (target, offset, size, data) => context().bufferSubData(target, offset, view(Uint8Array, data, size)),
    glTexImage2D(target, level, internal, width, height, border, format, type, data) {
      const gl = context();
      // miniquad gives depth no size, as only WebGL 1 allows.
      if (internal === gl.DEPTH_COMPONENT) internal = type === gl.FLOAT ? gl.DEPTH_COMPONENT32F : gl.DEPTH_COMPONENT16;
      gl.texImage2D(target, level, internal, width, height, border, format, type, pixels(type, data));
    },
    glTexSubImage2D: (target, level, x, y, width, height, format, type, data) =>
      context().texSubImage2D(target, level, x, y, width, height, format, type, pixels(type, data)),
    glReadPixels: (x, y, width, height, format, type, out) =>
      context().readPixels(x, y, width, height, format, type, pixels(type, out)),
    glFramebufferTexture2D: (target, point, kind, texture, level) =>
      context().framebufferTexture2D(target, point, kind, object(texture), level),
    glFramebufferRenderbuffer: (target, point, kind, buffer) =>
      context().framebufferRenderbuffer(target, point, kind, object(buffer)),
    glDrawBuffers: (length, list) => context().drawBuffers(view(Uint32Array, list, length)),
    glClearDepthf: (depth) => context().clearDepth(depth),
    glClearBufferfv: (buffer, index, values) =>
      context().clearBufferfv(buffer, index, view(Float32Array, values, buffer === context().COLOR ? 4 : 1)),
  });
}

/** UTF-8 from a program's memory: `length` bytes, or else those before a null. */
function readText(memory, pointer, length) {
  const bytes = new Uint8Array(memory.buffer, pointer >>> 0);
  return new TextDecoder().decode(bytes.subarray(0, length ?? bytes.indexOf(0)));
}

// On a page that runs a game through miniquad's own script, these replace that script's functions,
// which lack some of what Kinora's renderer calls, and the game gets WebGL 2.
globalThis.miniquad_add_plugin?.({
  name: "kinora",
  version: 1,
  register_plugin({ env }) {
    const open = env.init_webgl;
    Object.assign(env, glImports(() => gl, () => wasm_exports), { init_webgl: () => open(2) });
  },
});
