"""Pictures and lettering as pygame surfaces. None of this needs a display."""

import functools

from arcade_envs.graphics.art.lettering import ink
from arcade_envs.graphics.art.picture import Picture
from arcade_envs.graphics.sdl import pygame


def opaque_surface(size: tuple[int, int]) -> pygame.Surface:
    """A surface whose pixels are 0xRRGGBB whatever the display's format."""
    return pygame.Surface(size, 0, 32, (0xFF0000, 0x00FF00, 0x0000FF, 0))


def picture_surface(picture: Picture) -> pygame.Surface:
    height, width, _ = picture.dots.shape
    dots = picture.dots[..., [2, 1, 0, 3]]  # the screen's byte order blits fastest
    surface = pygame.transform.scale(
        pygame.image.frombuffer(dots.tobytes(), (width, height), "BGRA"), picture.size
    )
    if dots[..., 3].min() < 255:
        return surface
    opaque = opaque_surface(picture.size)
    opaque.blit(surface)
    return opaque


@functools.lru_cache(maxsize=2048)
def text_surface(text: str, scale: int, colour: tuple[int, int, int]) -> pygame.Surface:
    """One line in our pixel font, 8 * `scale` high. The surface is shared, so copy it before changing it."""
    mask = ink(text or " ")
    picture = Picture(mask.shape[1], mask.shape[0], scale)
    picture.dots[mask] = (*colour[:3], 255)
    return picture_surface(picture)
