"""Training on Spark. Only this folder needs PySpark."""
