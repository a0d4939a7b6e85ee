"""What each figure, scene, table and finding shows: numbers, labels and messages. Nothing is drawn here."""
