"""Speed, memory and accuracy of reading shapes and of fitting a basis."""
