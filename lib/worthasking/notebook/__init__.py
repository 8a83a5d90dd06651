"""What every notebook needs: checked parameters, and a place for its results."""
