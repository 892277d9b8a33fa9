// Usage: shapes FRAMES TITLE [LAST.png], with a shape on each line of the input:
// round x0 y0 x1 y1 size red green blue alpha. Prints the processor seconds of the drawing.
#include <cairo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct shape { double round, x0, y0, x1, y1, size, r, g, b, a; };

static void draw(cairo_t *cr, const struct shape *s, double t) {
    double x = s->x0 + (s->x1 - s->x0) * t, y = s->y0 + (s->y1 - s->y0) * t, half = s->size / 2;
    if (s->round) {
        cairo_arc(cr, x, y, half, 0, 2 * M_PI);
    } else {
        double radius = s->size / 5, inner = half - radius;
        cairo_arc(cr, x + inner, y + inner, radius, 0, M_PI / 2);
        cairo_arc(cr, x - inner, y + inner, radius, M_PI / 2, M_PI);
        cairo_arc(cr, x - inner, y - inner, radius, M_PI, 3 * M_PI / 2);
        cairo_arc(cr, x + inner, y - inner, radius, 3 * M_PI / 2, 2 * M_PI);
    }
    cairo_set_source_rgba(cr, s->r, s->g, s->b, s->a);
    cairo_fill(cr);
}

int main(int argc, char **argv) {
    static struct shape shapes[10000];
    int frames = atoi(argv[1]), count = 0;
    for (struct shape *s = shapes; count < 10000; s++, count++)
        if (scanf("%lf %lf %lf %lf %lf %lf %lf %lf %lf %lf", &s->round, &s->x0, &s->y0, &s->x1,
                  &s->y1, &s->size, &s->r, &s->g, &s->b, &s->a) != 10)
            break;

    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 1280, 720);
    cairo_t *cr = cairo_create(surface);
    cairo_select_font_face(cr, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cr, 64);
    cairo_text_extents_t title;
    cairo_text_extents(cr, argv[2], &title);

    clock_t start = clock();
    for (int frame = 0; frame < frames; frame++) {
        cairo_set_source_rgb(cr, 0, 0, 0.5);
        cairo_paint(cr);
        for (int i = 0; i < count; i++) draw(cr, &shapes[i], (double)frame / frames);
        cairo_set_source_rgb(cr, 1, 1, 1);
        cairo_move_to(cr, 640 - title.x_advance / 2, 100);
        cairo_show_text(cr, argv[2]);
        cairo_new_path(cr);
        cairo_surface_flush(surface);
    }
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return argc > 3 ? cairo_surface_write_to_png(surface, argv[3]) : cairo_status(cr);
}
