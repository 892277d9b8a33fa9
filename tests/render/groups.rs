use super::*;

#[test]
fn a_faded_group_does_not_show_through_itself() {
    let image = parallel(|canvas| {
        canvas.background(BLACK);
        canvas.faded(0.6, |canvas| {
            square(canvas, 80.0, RED);
            canvas.faded(0.5, |canvas| {
                square(canvas, 40.0, LIME);
                square(canvas, 20.0, BLUE);
            });
        });
    });
    assert_eq!(at(&image, 30, 0), [153, 0, 0, 255]);
    assert_near(at(&image, 15, 0), [77, 77, 0, 255], 1);
    assert_near(at(&image, 0, 0), [77, 0, 77, 255], 1);
}

#[test]
fn clips_intersect_and_have_smooth_edges() {
    let image = parallel(|canvas| {
        let strip = |x, y| Path::rectangle(Rect::centered([x, y]));
        canvas.clipped(&strip(10.5, 500.0), FillRule::NonZero, |canvas| {
            canvas.clipped(&strip(500.0, 80.0), FillRule::NonZero, |canvas| {
                mesh(canvas, quad(200.0), &Material::unlit(RED));
            });
        });
        canvas.transformed(moved(30.0, 0.0, -5.0), |canvas| square(canvas, 10.0, BLUE));
    });
    assert_eq!([at(&image, 5, 0), at(&image, 30, 0)], [[255, 0, 0, 64], BLUE.to_rgba8()]);
    assert_area(&image, 10.5 * 80.0 + 100.0, 0.5);
}

#[test]
fn a_faded_mesh_hides_its_own_back_and_is_hidden_by_what_is_in_front() {
    let image = parallel(|canvas| {
        let plate = |canvas: &mut Canvas, x, z, side, color| {
            canvas.transformed(moved(x, 0.0, z), |c| mesh(c, quad(side), &Material::unlit(color)));
        };
        plate(canvas, 0.0, -50.0, 100.0, BLACK);
        plate(canvas, 20.0, 50.0, 10.0, WHITE);
        canvas.faded(0.4, |canvas| {
            plate(canvas, 0.0, 5.0, 60.0, RED);
            plate(canvas, 0.0, -5.0, 80.0, LIME);
        });
    });
    let expected = [[102, 0, 0, 255], [255; 4], [0, 102, 0, 255], [0, 0, 0, 255]];
    assert_eq!([0, 20, 35, 45].map(|x| at(&image, x, 0)), expected);
}
