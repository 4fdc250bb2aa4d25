"""What each diagnostic code means. Plain data: it knows no program, database or terminal."""
