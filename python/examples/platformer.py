"""A small platformer: collect the coins. Arrows run, space jumps, and down drops through a plank.

    python python/examples/platformer.py [--headless] [--screenshot FILE]

It needs pygame-ce. With --headless, a script plays the level with no window, and fails unless it wins.
"""

import argparse
import math
from dataclasses import dataclass

import pygame

from hitgrid import Character, Shape, TileKind, World

LEVEL = [
    "..............................",
    "..............................",
    "..........................o...",
    ".........................====.",
    "..............................",
    "..........................o...",
    ".........................====.",
    ".........o....................",
    "......../###.....o......######",
    "..@.o../####..........########",
    "############..........########",
    "############^^^^^^^^^^########",
]
TILE = 32
SIZE = (len(LEVEL[0]) * TILE, len(LEVEL) * TILE)
TIME_STEP = 1 / 60
RUN_SPEED, JUMP_SPEED, GRAVITY = 220, 640, 1800
DEADLY = 1

# The outline of each kind of tile serves both to draw it and to collide with it.
OUTLINES = {
    "#": [(0, 0), (TILE, 0), (TILE, TILE), (0, TILE)],
    "/": [(0, TILE), (TILE, 0), (TILE, TILE)],
    "=": [(0, 0), (TILE, 0), (TILE, 8), (0, 8)],
    "^": [(0, TILE), (TILE // 2, 8), (TILE, TILE)],
}
COLORS = {"#": "darkolivegreen", "/": "darkolivegreen", "=": "burlywood", "^": "firebrick"}
KINDS = {
    "/": TileKind(Shape.polygon(OUTLINES["/"])),
    "=": TileKind(Shape.polygon(OUTLINES["="]), solid_sides="min_y"),
    "^": TileKind(Shape.polygon(OUTLINES["^"]), passable=True, user_data=DEADLY),
    "o": None,
    "@": None,
}


@dataclass
class Keys:
    run: int = 0
    jump: bool = False
    drop: bool = False


def centers_of(symbol: str) -> list[tuple[float, float]]:
    cells = ((column, row) for row, text in enumerate(LEVEL) for column, found in enumerate(text) if found == symbol)
    return [((column + 0.5) * TILE, (row + 0.5) * TILE) for column, row in cells]


def ferry_position(frame: int) -> tuple[float, float]:
    return (17 - 3.5 * math.cos(frame * TIME_STEP * 1.2)) * TILE, 9.25 * TILE


class Game:
    def __init__(self) -> None:
        self.world = world = World()
        level = world.insert_tile_layer(LEVEL, (TILE, TILE), kinds=KINDS, closed_edges=["min_x", "max_x"])
        self.level = world.tile_layer(level)
        self.coins = set(world.insert_many(Shape.circle(9), centers_of("o"), fixed=True, sensor=True).tolist())
        self.ferry = world.body(world.insert(Shape.rectangle((3 * TILE, TILE / 2)), ferry_position(0)))
        self.player = world.body(world.insert(Shape.rectangle((20, 28)), centers_of("@")[0]))
        self.walker = Character(up=(0, -1), step_height=6)
        self.fall_speed = 0.0
        self.frame = self.deaths = 0

    def step(self, keys: Keys) -> None:
        # Platforms move first, so that they carry whoever stands on them.
        self.frame += 1
        self.ferry.position = ferry_position(self.frame)

        if keys.drop:
            self.walker.drop_through()
        jumps = keys.jump and self.walker.on_ground
        velocity = pygame.Vector2(keys.run * RUN_SPEED, -JUMP_SPEED if jumps else self.fall_speed + GRAVITY * TIME_STEP)
        moved = self.world.move_character(self.player.handle, self.walker, velocity * TIME_STEP, velocity=velocity)
        self.fall_speed = moved.velocity[1]
        if any(hit.user_data == DEADLY for hit in moved.hits):
            self.player.teleport(centers_of("@")[0])
            self.walker.reset()
            self.fall_speed, self.deaths = 0.0, self.deaths + 1

        self.world.update()
        for event in self.world.events():
            coin = event.other(self.player.handle)
            if event.kind == "began" and coin is not None and coin in self.coins:
                self.coins.remove(coin)
                self.world.remove(coin)

    def draw(self, screen: pygame.Surface, font: pygame.Font) -> None:
        screen.fill("lightskyblue")
        for tile in self.level:
            if (symbol := chr(tile.id)) in OUTLINES:
                corner = pygame.Vector2(tile.cell) * TILE
                pygame.draw.polygon(screen, COLORS[symbol], [corner + point for point in OUTLINES[symbol]])
        for coin in self.coins:
            pygame.draw.circle(screen, "gold", self.world.body(coin).position, 9)
        for body, color in ((self.ferry, "slategray"), (self.player, "navy")):
            low, high = body.bounds
            pygame.draw.rect(screen, color, (low, pygame.Vector2(high) - low), border_radius=4)
        status = f"Coins left: {len(self.coins)}" if self.coins else "You win!"
        screen.blit(font.render(status, True, "black"), (12, 10))


def scripted_keys(game: Game) -> Keys:
    """Runs up the hill, rides the ferry, and climbs the planks."""
    x, ferry_x = game.player.position[0] / TILE, game.ferry.position[0] / TILE
    if x < 11.5:
        return Keys(run=1)
    if x < 13.5 and game.walker.ground != game.ferry.handle:
        return Keys(run=int(ferry_x < 13.8))
    if game.walker.ground == game.ferry.handle:
        return Keys(run=int(ferry_x > 20), jump=x > 21)
    return Keys(run=int(x < 26.5), jump=x > 21)


def main() -> None:
    parser = argparse.ArgumentParser(description="A small platformer.")
    parser.add_argument("--headless", action="store_true", help="let a script play, with no window")
    parser.add_argument("--screenshot", metavar="FILE", help="save the picture of the 200th frame")
    options = parser.parse_args()

    pygame.font.init()
    screen = pygame.Surface(SIZE) if options.headless else pygame.display.set_mode(SIZE)
    game, font, clock = Game(), pygame.Font(size=28), pygame.Clock()
    while True:
        if options.headless:
            game.step(scripted_keys(game))
        else:
            held = pygame.key.get_pressed()
            game.step(Keys(held[pygame.K_RIGHT] - held[pygame.K_LEFT], held[pygame.K_SPACE], held[pygame.K_DOWN]))
        game.draw(screen, font)
        if options.screenshot and game.frame == 200:
            pygame.image.save(screen, options.screenshot)

        if not options.headless:
            pygame.display.flip()
            clock.tick(1 / TIME_STEP)
            if any(event.type == pygame.QUIT for event in pygame.event.get()):
                return
        elif game.deaths or game.frame > 60 / TIME_STEP:
            raise SystemExit(f"The script lost in frame {game.frame}, with {len(game.coins)} coins left.")
        elif not game.coins:
            print(f"The script won in {game.frame} frames.")
            return


if __name__ == "__main__":
    main()
