"""Usage: first_picture.py MODEL OUT.png. Renders one anti-aliased picture of 1280x720 with F3D."""

import sys

import f3d

engine = f3d.Engine.create(True)
engine.window.size = 1280, 720
engine.options["render.effect.antialiasing.mode"] = "fxaa"
engine.scene.add(sys.argv[1])
engine.window.render_to_image().save(sys.argv[2])
